package io.icemirror.files.store;

import com.fasterxml.jackson.databind.JsonNode;
import io.icemirror.core.log.Lake;
import io.icemirror.core.model.MirrorException;
import io.icemirror.core.storage.Json;
import io.icemirror.files.model.Definitions;
import io.icemirror.files.model.Refusal;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * The definitions, as one document in a property of an empty Iceberg table, because the catalog can
 * replace it on condition that nobody else has. Thread-safe.
 */
public final class DefinitionStore {
  /** A file that says that there are definitions. Without it, nothing else is looked at. */
  public static final String MARKER = "pipes/defined.json";

  private static final String PROPERTY = "icemirror.definitions";
  private static final int FORMAT = 1;
  private static final int ATTEMPTS = 50;

  private final Lake lake;
  private final TableIdentifier name;
  private @Nullable TableOperations table;
  private String text = "";
  private Definitions parsed = Definitions.NONE;

  record Document(int format, JsonNode definitions) {}

  public DefinitionStore(Lake lake) {
    this.lake = lake;
    name = TableIdentifier.of(lake.namespace(), "pipe_definitions");
  }

  public synchronized Definitions read() {
    TableOperations found = find();
    return found == null ? Definitions.NONE : parse(found.refresh());
  }

  /** Applies a change to the newest definitions. It is called again if another got there first. */
  public synchronized void update(UnaryOperator<Definitions> change) {
    TableOperations operations = findOrCreate();
    for (int attempt = 1; ; attempt++) {
      TableMetadata base = operations.refresh();
      String changed = Json.write(new Document(FORMAT, Json.tree(change.apply(parse(base)))));
      try {
        operations.commit(
            base, TableMetadata.buildFrom(base).setProperties(Map.of(PROPERTY, changed)).build());
        return;
      } catch (CommitFailedException e) {
        if (attempt == ATTEMPTS) {
          throw new MirrorException(
              MirrorException.Kind.PASSING,
              "Other statements keep changing the pipes. Try again.",
              e);
        }
      }
    }
  }

  private Definitions parse(TableMetadata metadata) {
    String stored = metadata.property(PROPERTY, "");
    if (!stored.equals(text)) {
      Document document = Json.read(stored, Document.class);
      if (document.format() > FORMAT) {
        throw new Refusal("The pipes were defined by a newer icemirror. Use that version.");
      }
      parsed = Json.read(document.definitions(), Definitions.class);
      text = stored;
    }
    return parsed;
  }

  private @Nullable TableOperations find() {
    if (table == null && lake.store().exists(MARKER)) {
      try {
        table = ((HasTableOperations) lake.catalog().loadTable(name)).operations();
      } catch (NoSuchTableException e) {
        return null;
      }
    }
    return table;
  }

  private TableOperations findOrCreate() {
    if (find() == null) {
      lake.store().write(MARKER, true);
      try {
        lake.catalog()
            .buildTable(
                name, new Schema(Types.NestedField.optional(1, "unused", Types.BooleanType.get())))
            .withLocation(lake.locate("pipes/definitions"))
            .withProperty(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true")
            .create();
      } catch (AlreadyExistsException | CommitFailedException e) {
        // Another command has just made it.
      }
    }
    return Objects.requireNonNull(find());
  }
}

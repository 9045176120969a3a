package io.icemirror.warehouse;

import io.icemirror.testkit.contract.HandTable;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a target of its own. */
public abstract class ScriptTestBase {
  protected ScriptRig shop;

  @BeforeEach
  void open(@TempDir Path folder) {
    shop = new ScriptRig(folder);
  }

  @AfterEach
  void close() {
    shop.close();
  }

  /** Mirrors {@code app.orders} with the rows (1, a) and (2, b). */
  protected HandTable orders() throws InterruptedException {
    HandTable orders = shop.log().add("orders", "id int key", "name string");
    orders.insertUnseen(1, "a").insertUnseen(2, "b").snapshot(0);
    shop.apply();
    return orders;
  }
}

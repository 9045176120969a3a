package io.icemirror.warehouse;

import io.icemirror.core.apply.ApplyConfig;
import io.icemirror.targetsql.SqlTargetFactory;
import io.icemirror.testkit.contract.TargetContract;
import java.nio.file.Path;
import java.util.List;

class DuckDbContractTest extends TargetContract {
  @Override
  public String commentOf(String object) {
    return object + "_comment";
  }

  @Override
  public List<String> unusualSession() {
    return List.of("SET TimeZone = 'Asia/Kathmandu'", "SET Calendar = 'japanese'");
  }

  @Override
  protected SqlTargetFactory target(Path folder, ApplyConfig apply) {
    // The file is named like the tables' schema, which DuckDB would find ambiguous.
    return new DuckDbConfig(folder.resolve("app.duckdb").toString(), apply);
  }
}

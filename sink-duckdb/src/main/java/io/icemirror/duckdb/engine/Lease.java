package io.icemirror.duckdb.engine;

/**
 * The use of the database through one connection. The file stays open until its last lease ends.
 */
public final class Lease implements AutoCloseable {
  /** What a lease is for. */
  public enum Use {
    /**
     * icemirror's own short work, which should wait for no user: an apply, or a look at the
     * catalog.
     */
    INTERNAL,
    /** The job's change to a user's table, which would fail any transaction beside it. */
    ALONE,
    /** A user's statements, which may take long and read the log's files. */
    USER
  }

  private final DuckDbEngine engine;
  private final DuckDbConnection connection;
  private final Use use;
  private final long number;
  private final long pinnedFrom;

  Lease(DuckDbEngine engine, DuckDbConnection connection, Use use, long number, long pinnedFrom) {
    this.engine = engine;
    this.connection = connection;
    this.use = use;
    this.number = number;
    this.pinnedFrom = pinnedFrom;
  }

  public DuckDbConnection db() {
    return connection;
  }

  /** Returns a second lease without waiting, as EXECUTE TASK needs for the task's own session. */
  public Lease another() {
    return engine.leaseBeside(this);
  }

  Use use() {
    return use;
  }

  /** Leases are numbered in the order in which they begin. */
  long number() {
    return number;
  }

  /** Its statements may read the files of this position of the log, and of later ones. */
  long pinnedFrom() {
    return pinnedFrom;
  }

  @Override
  public void close() {
    connection.close();
    engine.release(this);
  }
}

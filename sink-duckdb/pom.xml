<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.icemirror</groupId>
    <artifactId>icemirror-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>icemirror-sink-duckdb</artifactId>
  <description>DuckDB's dialect and DDL, and the engine that owns the file.</description>

  <dependencies>
    <dependency>
      <groupId>io.icemirror</groupId>
      <artifactId>icemirror-target-sql</artifactId>
    </dependency>
    <dependency>
      <groupId>org.duckdb</groupId>
      <artifactId>duckdb_jdbc</artifactId>
    </dependency>
  </dependencies>
</project>

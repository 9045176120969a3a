<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.icemirror</groupId>
    <artifactId>icemirror-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>icemirror-sql</artifactId>
  <description>Users' statements: the lexer, the session and its router.</description>

  <dependencies>
    <dependency>
      <groupId>io.icemirror</groupId>
      <artifactId>icemirror-core</artifactId>
    </dependency>
  </dependencies>
</project>

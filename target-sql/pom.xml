<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.icemirror</groupId>
    <artifactId>icemirror-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>icemirror-target-sql</artifactId>
  <description>The apply protocol, row and view SQL, and verify, for every SQL target.</description>

  <dependencies>
    <dependency>
      <groupId>io.icemirror</groupId>
      <artifactId>icemirror-sql</artifactId>
    </dependency>
  </dependencies>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.pgsluice</groupId>
    <artifactId>pgsluice</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>pgsluice-cli</artifactId>
  <description>A client of the Connect REST API</description>
  <dependencies>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>${jackson.version}</version>
    </dependency>
  </dependencies>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.pgsluice</groupId>
    <artifactId>pgsluice</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>pgsluice-source-connector</artifactId>
  <description>Postgres to records</description>
  <dependencies>
    <dependency>
      <groupId>io.pgsluice</groupId>
      <artifactId>pgsluice-common</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>

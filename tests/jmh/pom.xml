<?xml version="1.0" encoding="UTF-8"?>
<!-- Gathers the compiler of one language and JMH's generator for bytecode. The test adds the documented snippet. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>probes</groupId>
  <artifactId>other-languages</artifactId>
  <version>1</version>

  <!-- SNIPPET -->

  <profiles>
    <profile>
      <id>jmh</id>
      <dependencies>
        <dependency>
          <groupId>org.openjdk.jmh</groupId>
          <artifactId>jmh-generator-bytecode</artifactId>
          <version>1.37</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>kotlin</id>
      <dependencies>
        <dependency>
          <groupId>org.jetbrains.kotlin</groupId>
          <artifactId>kotlin-compiler-embeddable</artifactId>
          <version>2.0.21</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>scala</id>
      <dependencies>
        <dependency>
          <groupId>org.scala-lang</groupId>
          <artifactId>scala-compiler</artifactId>
          <version>2.13.16</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>

<!-- The linters of the scripts that jmhstat gives to Gradle and to sbt. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>jmhstat</groupId>
  <artifactId>linters</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.codenarc</groupId>
      <artifactId>CodeNarc</artifactId>
      <version>3.7.0-groovy-4.0</version>
    </dependency>
    <dependency>
      <groupId>org.scalameta</groupId>
      <artifactId>scalafmt-cli_2.13</artifactId>
      <version>3.7.17</version>
    </dependency>
  </dependencies>
</project>

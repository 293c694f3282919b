<?xml version="1.0" encoding="UTF-8"?>
<metadata>
  <groupId>hotasm</groupId>
  <artifactId>hotasm-jmh</artifactId>
  <versioning>
    <latest>@VERSION@</latest>
    <release>@VERSION@</release>
    <versions>
      <version>@VERSION@</version>
    </versions>
    <lastUpdated>@TIME@</lastUpdated>
  </versioning>
</metadata>

name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - name: Take the version from the tag
        run: mvn -B -ntp org.codehaus.mojo:versions-maven-plugin:2.18.0:set -DnewVersion="${GITHUB_REF_NAME#v}" -DgenerateBackupPoms=false
      - name: Build and test
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq postgresql pgbouncer
          PG_BIN=$(pg_config --bindir) .ci/run
      - name: Publish the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          mkdir release
          cp distribution/target/pgsluice-connect-*.zip cli/target/pgsluice-cli-*.zip release
          (cd release && sha512sum -- *.zip > SHA512SUMS)
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file CHANGELOG.md release/*

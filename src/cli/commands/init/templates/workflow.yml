name: Tests
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # Installs the tools in rokit.toml, which must list perilune.
      - uses: CompeyDev/setup-rokit@v0.1.2

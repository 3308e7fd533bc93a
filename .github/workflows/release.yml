name: Release
on:
  push:
    tags: ["v*"]
  # By hand, it builds everything and publishes nothing.
  workflow_dispatch:
permissions:
  contents: read
jobs:
  archive:
    strategy:
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    env:
      # Luau's C++ would otherwise be built for the runner's own version.
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95.0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Do without the Visual C++ runtime
        if: runner.os == 'Windows'
        shell: bash
        run: echo "RUSTFLAGS=-C target-feature=+crt-static" >>"$GITHUB_ENV"
      - run: python scripts/package.py archive dist
      - name: Run an example
        shell: bash
        working-directory: examples/duel
        run: ../../target/release/perilune test --backend sim
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.os }}
          path: dist/*.zip
  publish:
    needs: archive
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: python3 scripts/package.py npm dist
      - name: Publish the archives, whose version must be the tag's
        if: github.event_name == 'push'
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --notes-file CHANGELOG.md dist/perilune-"${GITHUB_REF_NAME#v}"-*.zip
      - name: Publish the npm package
        if: github.event_name == 'push'
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry="$(npm config get registry)"
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          npm publish ./dist/*.tgz

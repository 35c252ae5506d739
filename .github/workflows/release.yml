name: release
on:
  # A tag such as v1 is moved for the users of the Action, and is no release.
  push: {tags: ["v[0-9]+.[0-9]+.[0-9]+"]}

jobs:
  build:
    strategy:
      matrix:
        include:
          - {target: x86_64-unknown-linux-gnu, runner: ubuntu-latest}
          - {target: aarch64-unknown-linux-gnu, runner: ubuntu-latest}
          - {target: x86_64-apple-darwin, runner: macos-latest}
          - {target: aarch64-apple-darwin, runner: macos-latest}
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v6
      - name: The tag must be the crate's version
        run: grep -qx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup update stable && rustup target add "$TARGET"
      # Zig can link against glibc 2.17, so that the program also starts on old distributions.
      - if: runner.os == 'Linux'
        run: |
          python3 -m venv "$RUNNER_TEMP/zig"
          . "$RUNNER_TEMP/zig/bin/activate"
          pip install cargo-zigbuild ziglang
          cargo zigbuild --locked --release --target "$TARGET.2.17"
      - if: runner.os == 'macOS'
        run: cargo build --locked --release --target "$TARGET"
      - run: scripts/package "target/$TARGET/release/bootdiff" "$TARGET" dist
      - uses: actions/upload-artifact@v6
        with: {name: "${{ matrix.target }}", path: dist}

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions: {contents: write}
    steps:
      - uses: actions/download-artifact@v6
        with: {path: dist, merge-multiple: true}
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md before you upgrade."
        env:
          GH_TOKEN: ${{ github.token }}

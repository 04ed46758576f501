name: Release
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, name: linux-x86_64 }
          - { os: ubuntu-22.04-arm, name: linux-aarch64 }
          - { os: macos-latest, name: macos-aarch64 }
          - { os: windows-latest, name: windows-x86_64 }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      PACKAGE: jmhstat-${{ github.ref_name }}-${{ matrix.name }}
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: cargo install --locked --path . --root "$PACKAGE" --no-track
      - name: Try the binary
        run: '"$PACKAGE/bin/jmhstat" gate data/nmt-table.txt --budget 150%'
      - name: Add the manual, man pages and completions
        run: |
          cp -r LICENSE README.md docs "$PACKAGE"
          "$PACKAGE/bin/jmhstat" man "$PACKAGE/man"
          mkdir "$PACKAGE/completions"
          for shell in bash zsh fish powershell; do
            "$PACKAGE/bin/jmhstat" completions "$shell" >"$PACKAGE/completions/jmhstat.$shell"
          done
          tar -czf "$PACKAGE.tar.gz" "$PACKAGE"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: "*.tar.gz"

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      # action/install.sh checks its download against this file.
      - run: sha256sum -- *.tar.gz >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}

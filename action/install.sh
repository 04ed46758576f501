#!/usr/bin/env bash
# The first step of action.yml: puts jmhstat into $RUNNER_TEMP/jmhstat/bin.
#
# Where the Action is used at a release's tag, and that release has a binary for this runner, the
# binary is downloaded and checked against the release's SHA256SUMS. Anything else is built from the
# Action's own sources, so that the command is always of the same version as these scripts.
set -euo pipefail

home=$RUNNER_TEMP/jmhstat
downloads=$(mktemp -d "$RUNNER_TEMP/jmhstat-download.XXXXXX")
trap 'rm -rf "$downloads"' EXIT

# The runner's name in .github/workflows/release.yml.
case ${RUNNER_OS:-}-${RUNNER_ARCH:-} in
  Linux-X64) platform=linux-x86_64 ;;
  Linux-ARM64) platform=linux-aarch64 ;;
  macOS-ARM64) platform=macos-aarch64 ;;
  Windows-X64) platform=windows-x86_64 ;;
  *) platform= ;;
esac
package=jmhstat-${JMHSTAT_REF:-}-$platform

is_release() {
  [[ -n $platform && -n ${JMHSTAT_REPOSITORY:-} && ${JMHSTAT_REF:-} =~ ^v[0-9][0-9A-Za-z.+-]*$ ]]
}

download() {
  curl --fail --silent --show-error --location --retry 3 --output "$downloads/$1" \
    "$GITHUB_SERVER_URL/$JMHSTAT_REPOSITORY/releases/download/$JMHSTAT_REF/$1"
}

checksum_of_stdin() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# A wrong checksum ends the job. Building from source instead would hide that the release was changed.
verify() {
  local expected
  expected=$(awk -v name="$package.tar.gz" '$2 == name { print $1 }' "$downloads/SHA256SUMS")
  if [[ $(checksum_of_stdin <"$downloads/$package.tar.gz") != "$expected" ]]; then
    echo "::error title=jmhstat::$package.tar.gz does not have the checksum that the release gives for it"
    exit 2
  fi
}

if is_release && download SHA256SUMS && download "$package.tar.gz"; then
  verify
  mkdir -p "$home"
  (cd "$home" && tar -xzf - --strip-components 1) <"$downloads/$package.tar.gz"
  # A binary may need a newer C library than a container has.
  if "$home/bin/jmhstat" --version; then exit 0; fi
fi

echo "There is no release binary for this version and runner, so jmhstat is built from source."
cargo install --quiet --locked --force --path "$GITHUB_ACTION_PATH" --root "$home" || exit 2

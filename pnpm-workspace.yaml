packages:
  - packages/*

# Our packages name each other as `*`, not `workspace:*`, so that npm can also build them for an install from git.
linkWorkspacePackages: true

verifyDepsBeforeRun: install

# `packageManager` picks the version, so advice to upgrade would only mislead.
updateNotifier: false

onlyBuiltDependencies:
  - better-sqlite3
  - esbuild

ignoredBuiltDependencies:
  - "@parcel/watcher"
  - msgpackr-extract

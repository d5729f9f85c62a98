packages:
  - packages/*

# Our packages name each other as `*`, not `workspace:*`, so that npm can also build them for an install from git.
linkWorkspacePackages: true

verifyDepsBeforeRun: install

onlyBuiltDependencies:
  - better-sqlite3
  - esbuild

ignoredBuiltDependencies:
  - "@parcel/watcher"
  - msgpackr-extract

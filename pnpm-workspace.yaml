packages:
  - packages/*

verifyDepsBeforeRun: install

onlyBuiltDependencies:
  - better-sqlite3
  - esbuild

ignoredBuiltDependencies:
  - "@parcel/watcher"
  - msgpackr-extract

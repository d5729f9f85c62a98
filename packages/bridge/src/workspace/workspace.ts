export * from "@untether/worker/workspace"

/** The files of `../page`, put here by `scripts/local-page.mjs`. */
declare module "virtual:local-page" {
  const page: Readonly<Record<"html" | "css" | "script" | "icon", string>>
  export default page
}

/** The built files of `../page` by name, put here by `scripts/local-page.mjs`. */
declare module "virtual:local-page" {
  const page: Readonly<Record<string, string>>
  export default page
}

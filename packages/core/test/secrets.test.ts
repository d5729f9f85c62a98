import { expect, it } from "@effect/vitest"
import { secretVariables } from "../src/secrets.ts"

it.each([
  ["GH_TOKEN", "made-up"],
  ["DB_PASSWD", "made-up"],
  ["GPG_PASSPHRASE", "made-up"],
  ["AWS_SECRET_ACCESS_KEY", "/made+up"],
  ["GOOGLE_CREDENTIALS", '{"private_key":"made-up"}'],
])("%s=%s is a secret", (name, value) => {
  expect(secretVariables({ [name]: value })).toEqual([value])
})

it("where a secret is kept is not one, nor is an ordinary or empty variable", () => {
  const places = { GOOGLE_APPLICATION_CREDENTIALS: "/a.json", PASSWORD_STORE_DIR: "/store", TOKEN_FILE: "/token" }
  expect(secretVariables({ ...places, KEYBOARD: "us", GH_TOKEN: "", NPM_TOKEN: undefined })).toEqual([])
})

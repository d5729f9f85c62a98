import { render } from "preact"
import { applySync } from "./state/chat.ts"
import { stayConnected } from "./state/connection.ts"
import { loadDrafts } from "./state/drafts.ts"
import { startOutbox } from "./state/outbox.ts"
import { followPlace } from "./state/place.ts"
import { watchButtons } from "./state/steady.ts"
import { keepTab } from "./state/tab.ts"
import { App } from "./views/app.tsx"

try {
  await loadDrafts()
  render(<App />, document.body)
  void stayConnected(applySync)
  followPlace()
  startOutbox()
  watchButtons()
  keepTab()
} catch (error) {
  document.body.append("This page needs to store data in the browser. Allow that for this address, then reload.")
  throw error
}

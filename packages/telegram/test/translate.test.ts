import { expect, it } from "@effect/vitest"
import { Schema } from "effect"
import { translate } from "../src/translate.ts"
import { Update } from "../src/update.ts"

const base = { message_id: 9, date: 2, chat: { id: -5, type: "supergroup" }, from: { id: 1 }, text: "hi" }
const read = (update: object) => translate(Schema.decodeUnknownSync(Update)(update), "77")

const blocks = [
  { type: "paragraph", text: ["a ", { type: "bold", text: "b" }] },
  { type: "list", items: [{ label: "1.", blocks: [{ type: "paragraph", text: "c" }] }] },
  { type: "table", cells: [[{ text: "d" }, { text: "e" }]] },
]

it.each<[string, object, object]>([
  ["a reply chain is no topic", { message_thread_id: 3 }, { at: { chat: "-5", topic: undefined }, sentAt: 2000 }],
  [
    "a quoted reply to the bot's rich message",
    { reply_to_message: { message_id: 3, from: { id: 77 }, rich_message: { blocks } }, quote: { text: "b" } },
    { replyTo: { id: "3", text: "a b\n1. c\nd | e", fromBot: true }, quote: "b" },
  ],
  [
    "a reply to another chat",
    {
      external_reply: { origin: { chat: { title: "CI" } }, document: { file_id: "f", file_name: "log.txt" } },
      quote: { text: "failed", position: 4 },
    },
    { replyElsewhere: { author: "CI", attachments: [{ name: "log.txt" }] }, quote: "failed", quoteAt: 4 },
  ],
  [
    "a place",
    {
      text: undefined,
      venue: { title: "Depot", address: "1 Main St", location: { latitude: -37.8, longitude: 144.9 } },
    },
    { text: "", shared: { kind: "place", text: "Depot\n1 Main St\nlatitude -37.8, longitude 144.9" } },
  ],
  [
    "a contact",
    { text: undefined, contact: { first_name: "Front", last_name: "Desk", phone_number: "+61" } },
    { shared: { text: "Front Desk\n+61" } },
  ],
  [
    "a poll",
    { text: undefined, poll: { question: "Ship?", options: [{ text: "Yes", voter_count: 2 }, { text: "No" }] } },
    { shared: { kind: "poll", text: "Ship?\n- Yes (votes: 2)\n- No" } },
  ],
  [
    "a checklist",
    {
      text: undefined,
      checklist: { title: "Release", tasks: [{ text: "Tag", completion_date: 5 }, { text: "Push" }] },
    },
    { shared: { text: "Release\n- [x] Tag\n- [ ] Push" } },
  ],
  ["a story, which has no words", { text: undefined, story: { id: 1 } }, { shared: { kind: "story" } }],
  [
    "a reply to a message with buttons",
    {
      reply_to_message: {
        message_id: 3,
        reply_markup: {
          inline_keyboard: [[{ text: "Yes", callback_data: "ask:yes:1" }], [{ text: "Docs", url: "x" }]],
        },
      },
    },
    { replyTo: { buttons: ["ask:yes:1"] } },
  ],
  [
    "a reply to another bot",
    { reply_to_message: { message_id: 3, from: { id: 78, is_bot: true } } },
    { replyTo: { fromBot: false } },
  ],
  [
    "an album's photo, at its largest",
    { text: undefined, caption: "look", media_group_id: "g", photo: [{ file_id: "s" }, { file_id: "l" }] },
    { text: "look", album: "g", attachments: [{ kind: "photo", file: "l" }] },
  ],
  [
    "the marks that an app turned into formatting are put back",
    {
      text: "/sh rm 🙂 pycache a/x/b  y  date",
      entities: [
        { type: "bot_command", offset: 0, length: 3 },
        { type: "italic", offset: 10, length: 7 },
        { type: "bold", offset: 19, length: 3 },
        { type: "spoiler", offset: 24, length: 8 },
        { type: "code", offset: 28, length: 4 },
      ],
    },
    { withMarks: "/sh rm 🙂 __pycache__ a**/x/**b || y  `date`||" },
  ],
  ["plain text has no marks", { entities: [{ type: "url", offset: 0, length: 2 }] }, { withMarks: undefined }],
  ["an inline bot's text is not the sender's", { via_bot: { id: 5, is_bot: true } }, { viaBot: true }],
  [
    "a link keeps its address",
    {
      text: "see this bug",
      entities: [
        { offset: 4, length: 4, url: "https://example.com/1" },
        { offset: 0, length: 3 },
      ],
    },
    { text: "see this (https://example.com/1) bug" },
  ],
  ["a forward from a channel", { forward_origin: { chat: { title: "News" } } }, { forwardedFrom: "News" }],
  ["a forward from nobody known", { forward_origin: {} }, { forwardedFrom: "unknown" }],
  [
    "a move, even by an anonymous admin",
    { migrate_to_chat_id: -1009, sender_chat: {} },
    { _tag: "ChatMoved", from: "-5", to: "-1009" },
  ],
  ["an unnamed topic", { forum_topic_created: { is_name_implicit: true } }, { at: { topic: "9" }, unnamed: true }],
])("%s", (_, fields, expected) => expect(read({ message: { ...base, ...fields } })).toMatchObject(expected))

it.each<[string, object]>([
  ["an anonymous admin", { message: { ...base, sender_chat: { id: -5 } } }],
  ["a service message", { message: { ...base, text: undefined } }],
  ["an edited forward", { edited_message: { ...base, forward_origin: {} } }],
  ["a channel's post", { channel_post: base }],
])("nothing comes of %s", (_, update) => expect(read(update)).toBeUndefined())

it("a tap is from the person who tapped, even on a stub of a message", () => {
  const message = { message_id: 9, date: 0, chat: base.chat }
  expect(read({ callback_query: { id: "q", from: { id: 4 }, message } })).toMatchObject({ sender: "4", data: "" })
})

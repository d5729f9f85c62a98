import { fileSize } from "@untether/core/text"
import { useEffect, useState } from "preact/hooks"
import type { FileFacts } from "../../src/chat-state.ts"
import { connection, fetchFile } from "../state/connection.ts"
import { toast } from "../state/toast.ts"
import { Icon } from "./icon.tsx"

const SAVED_WITHIN_MILLISECONDS = 60_000

const Download = ({ file: { id, kind, name = kind, size } }: { file: FileFacts }) => {
  const save = async () => {
    const blob = await fetchFile(id)
    if (!blob) return toast(`${name} could not be fetched. Check that untether is running.`)
    const href = URL.createObjectURL(blob)
    Object.assign(document.createElement("a"), { href, download: name }).click()
    setTimeout(() => URL.revokeObjectURL(href), SAVED_WITHIN_MILLISECONDS)
  }
  return (
    <button type="button" class="file" onClick={save}>
      <Icon name="file" />
      <b>{name}</b>
      <small>{fileSize(size)} · Download</small>
    </button>
  )
}

const Picture = ({ file }: { file: FileFacts }) => {
  const [url, setUrl] = useState<string>()
  const [broken, setBroken] = useState(false)
  const isDue = connection.value === "open" && !url
  useEffect(() => {
    if (!isDue) return
    void fetchFile(file.id).then(
      (blob) => blob && setUrl(URL.createObjectURL(new Blob([blob], { type: file.pictureType }))),
    )
  }, [isDue, file.id, file.pictureType])
  useEffect(() => () => URL.revokeObjectURL(url ?? ""), [url])
  if (!url || broken) return <Download file={file} />
  return (
    <a class="picture" href={url} target="_blank" rel="noreferrer">
      <img src={url} alt={file.name ?? "A picture"} onError={() => setBroken(true)} />
    </a>
  )
}

export const Attachment = ({ file }: { file: FileFacts }) =>
  file.kind === "photo" && file.pictureType ? <Picture file={file} /> : <Download file={file} />

import { signal } from "@preact/signals"

const SHOWN_MILLISECONDS = 5000

export const toastText = signal("")
let timer: number | undefined

export const toast = (text: string) => {
  toastText.value = text
  clearTimeout(timer)
  timer = setTimeout(() => {
    toastText.value = ""
  }, SHOWN_MILLISECONDS)
}

import ipaddr from "ipaddr.js"

type Address = ipaddr.IPv4 | ipaddr.IPv6

export const LOOPBACK = ["127.0.0.0/8", "::1"]

const GLOBAL_IPV6 = "2000::/3"
const NAT64 = "64:ff9b::/96"
/** The one cloud metadata address that lies in public space. */
const AZURE_PLATFORM = "168.63.129.16"

const within = (address: Address, range: string) => {
  const [base, bits] = range.includes("/") ? ipaddr.parseCIDR(range) : [ipaddr.process(range), undefined]
  return base.kind() === address.kind() && address.match(base, bits ?? base.toByteArray().length * 8)
}

/** A mapped or translated address reaches the IPv4 address inside it. */
const reached = (text: string): Address => {
  const address = ipaddr.process(text)
  return within(address, NAT64) ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : address
}

const isPublic = (address: Address) =>
  address.range() === "unicast" &&
  (address.kind() === "ipv4" ? !within(address, AZURE_PLATFORM) : within(address, GLOBAL_IPV6))

/** Whether an IP address is on the public internet, or in one of the `allowed` addresses and CIDR ranges. */
export const mayReach = (text: string, allowed: ReadonlyArray<string> = []): boolean => {
  if (!ipaddr.isValid(text)) return false
  const address = reached(text)
  return isPublic(address) || allowed.some((range) => within(address, range))
}

/** A URL's host, with no brackets around an IPv6 address. */
export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, "")

/** Whether a host says by its spelling alone that it is this machine. */
export const namesLoopback = (host: string): boolean =>
  host === "localhost" || (ipaddr.isValid(host) && ipaddr.process(host).range() === "loopback")

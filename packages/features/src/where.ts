import { type Context, describeContext, type Place, Router } from "@untether/bridge/api"
import type { Config } from "@untether/config"
import { Effect } from "effect"

/** `shop @fix/cart`, or the path of a terminal's session that runs in some other folder. */
export const describeFolder = (config: Config, context: Context): string | undefined =>
  context.folder?.directory ?? describeContext(config, context)

/** How a plain message would run in a place. Nothing, if its project has left the config. */
export const plainRoute = (place: Place) =>
  Effect.flatMap(Router, (router) => Effect.orElseSucceed(router.resolve(place), () => undefined))

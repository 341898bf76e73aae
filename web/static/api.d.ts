// The API's types, for the scripts' comments. `make lint` generates them from the OpenAPI document.
import type { components } from "../../node_modules/.cache/api.js";

declare global {
  type Api<Name extends keyof components["schemas"]> = components["schemas"][Name];
  /** Whatever a template can show: text, a template, a list of those, or nothing. */
  type Shown = unknown;
}

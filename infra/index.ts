export { Automations, type AutomationsProps } from "./automations.ts";

import * as z from "zod";

/** The names in a workspace's catalogue: all that the validator needs, and all that leaves the machine. */
export const catalogueNamesSchema = z.object({
  labels: z.array(z.string()).optional().describe("Ids and names; absent where the workspace has no label file."),
  sources: z.array(z.string()),
  skills: z.array(z.string()),
  connections: z.array(
    z.object({ slug: z.string(), providerType: z.string(), models: z.array(z.string()).optional() }),
  ),
});
export type CatalogueNames = z.infer<typeof catalogueNamesSchema>;

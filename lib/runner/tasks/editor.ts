import type { Edit } from "../../config/edit-file.ts";
import { runningHost } from "../connection.ts";
import type { Place } from "../place.ts";
import { type Saved, saveEdits, syncIfPossible } from "../workspace/save.ts";
import { readView, type View } from "../workspace/view.ts";

/** Someone who works on a workspace. It keeps its last view, so that only what has changed is compiled again. */
export class Editor {
  readonly place: Place;
  readonly #author: "user" | "agent";
  #view: View | undefined;

  constructor(place: Place, author: "user" | "agent") {
    this.place = place;
    this.#author = author;
  }

  /** The file as it is. This asks no service and changes nothing. */
  read(): View {
    this.#view = readView(this.place, this.#view);
    return this.#view;
  }

  /** The file, once it and the service agree or the service has proved unreachable. */
  async sync(): Promise<Saved> {
    const synced = await syncIfPossible(this.place, this.#view);
    this.#view = synced.view ?? this.read();
    return { ...synced, view: this.#view };
  }

  /** The file with what was changed elsewhere. A runner, where there is one, has already brought that in. */
  async current(): Promise<View> {
    return runningHost(this.place) ? this.read() : (await this.sync()).view;
  }

  async save(plan: (view: View) => Edit[]): Promise<Saved> {
    if (!runningHost(this.place)) await this.sync();
    const saved = await saveEdits(this.place, this.#author, plan, this.#view);
    this.#view = saved.view;
    return saved;
  }
}

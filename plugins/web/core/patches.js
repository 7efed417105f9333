/** Methods that have been wrapped, and the way back. */
export class Patches {
  /** @type {(() => void)[]} */
  #undo = [];

  /**
   * Replaces `owner[name]` by what `wrap` makes of it.
   * @template {object} Owner @template {keyof Owner} Name
   * @param {Owner} owner @param {Name} name
   * @param {(stock: Owner[Name]) => Owner[Name]} wrap
   */
  wrap(owner, name, wrap) {
    const [stock, wasOwn] = [owner[name], Object.hasOwn(owner, name)];
    const wrapper = wrap(stock);
    owner[name] = wrapper;
    this.#undo.push(() => {
      // If another library has wrapped ours since, it stays, and ours passes calls through.
      if (owner[name] !== wrapper) return;
      if (wasOwn) owner[name] = stock;
      else delete owner[name];
    });
  }

  /** Wrappers must do nothing of their own once this is false. */
  isActive = true;

  undo() {
    this.isActive = false;
    for (const undo of this.#undo.splice(0).reverse()) undo();
  }
}

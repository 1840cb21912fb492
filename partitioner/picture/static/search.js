// Finds nodes by words of their name or op, from the keyboard: / to start, arrows to choose, Enter to go.

const MOST_MATCHES = 50;

class Search {
  constructor(go) {
    Object.assign(this, { go, input: byId("search"), list: byId("matches"), entries: [], matches: [] });
    this.input.oninput = this.input.onfocus = () => this.update();
    this.input.onblur = () => this.expand(false);
    this.input.onkeydown = (event) => this.press(event);
    this.list.onmousedown = (event) => event.preventDefault(); // The field keeps the focus.
    document.addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target.matches("input, select")) return;
      event.preventDefault();
      this.input.focus();
      this.input.select();
    });
  }

  /** Each of the user's nodes once, and the ops that only the answer has. */
  index(panes) {
    const seen = new Set();
    this.input.value = "";
    this.entries = [];
    for (const pane of panes) {
      for (const item of pane.drawing.leaves) {
        const key = `${item.story < 0 ? item.name : item.story} ${item.op}`;
        if (!seen.has(key)) this.entries.push({ pane, item, name: item.name.toLowerCase(), op: item.op.toLowerCase() });
        seen.add(key);
      }
    }
  }

  update() {
    const wish = this.input.value.trim().toLowerCase();
    const rank = ({ name }) => (name === wish ? 0 : name.startsWith(wish) ? 1 : name.includes(wish) ? 2 : 3);
    const words = wish.split(/\s+/);
    const found = wish ? this.entries.filter(({ name, op }) => words.every((word) => name.includes(word) || op.includes(word))) : [];
    this.matches = found.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_MATCHES);
    this.list.replaceChildren(...this.matches.map(({ item }, index) =>
      element("li", { id: `match-${index}`, role: "option", onclick: () => this.choose(index) },
        titleOf(item), element("span", { className: "soft" }, item.op || "argument"))));
    if (!found.length || found.length > MOST_MATCHES) {
      const text = found.length ? `and ${counted(found.length - MOST_MATCHES, "more node")}` : "No node matches.";
      this.list.append(element("li", { className: "soft" }, text));
    }
    this.expand(wish !== "");
    this.point(0);
  }

  expand(isExpanded) {
    this.list.hidden = !isExpanded;
    this.input.ariaExpanded = isExpanded;
  }

  point(index) {
    if (!this.matches.length) return this.input.removeAttribute("aria-activedescendant");
    this.current = (index + this.matches.length) % this.matches.length;
    this.matches.forEach((_, each) => { this.list.children[each].ariaSelected = each === this.current; });
    this.list.children[this.current].scrollIntoView({ block: "nearest" });
    this.input.setAttribute("aria-activedescendant", `match-${this.current}`);
  }

  press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      this.expand(this.matches.length > 0);
      this.point(this.current + step);
    } else if (event.key === "Enter" && this.matches.length) {
      this.choose(this.current);
    }
  }

  choose(index) {
    this.expand(false);
    this.go(this.matches[index].pane, this.matches[index].item);
  }
}

// Only on the service's page: the menu More, and errors put in terms of the page's fields.

const FIELDS = {
  topology: "the field Slice",
  feeds: "Feeds (under More)",
  fetches: "Fetches (under More)",
  signature: "Signature (under More)",
  tags: "Tags (under More)",
  op_defs: "Op definitions (under More)",
  devices: "Devices (under More)",
  targets: "Targets (under More)",
};
// Unless they are called options, these two are attributes in the graph.
const ALSO_ATTRIBUTES = ["topology", "devices"];

/** The options that describe one graph. While the menu is closed, its button counts them. */
class More {
  constructor() {
    this.menu = byId("more");
    this.inputs = [...this.menu.querySelectorAll("input")];
    this.menu.oninput = () => this.update();
    document.addEventListener("pointerdown", ({ target }) => { this.menu.open &&= this.menu.contains(target); });
    document.addEventListener("keydown", ({ key }) => {
      if (key !== "Escape" || !this.menu.open) return;
      this.menu.querySelector("summary").focus();
      this.menu.open = false;
    });
  }

  get values() {
    return Object.fromEntries(this.inputs.map(({ name, value }) => [name, value.trim()]).filter(([, value]) => value));
  }

  clear() {
    for (const input of this.inputs) input.value = "";
    this.update();
  }

  update() {
    const names = Object.keys(this.values);
    this.menu.querySelector("summary").textContent = names.length ? `More (${names.length})` : "More";
    this.menu.classList.toggle("set", names.length > 0);
    byId("pipeline").disabled = names.includes("pipeline");
    byId("pipeline").title = names.includes("pipeline") ? "The passes under More run instead." : "";
  }
}

/** The service speaks of parameters and headers, which the page's user never sees. */
function inPageTerms(diagnostic) {
  if (diagnostic.code === "unauthorized") {
    const message = byId("token").value.trim() ? "The service does not accept this token." : "The service needs a token.";
    return { ...diagnostic, message, fix: "Enter one of its tokens in the field Token." };
  }
  const isAboutOptions = diagnostic.code === "bad-option";
  const renamed = (text, takesBareNames) => text.replace(/([Tt]he option )?`([^`]*)`/g, (whole, option, name) => {
    const isBare = takesBareNames && !ALSO_ATTRIBUTES.includes(name) && !diagnostic.nodes?.includes(name);
    return Object.hasOwn(FIELDS, name) && (option || isBare) ? FIELDS[name] : whole;
  }).replace(/^the field/, "The field");
  const fix = renamed(diagnostic.fix, true)
    .replace("`devices` (names", "Devices under More (names")
    .replace("as in fetches=", "as in ")
    .replace(": with curl, use --data-binary", "")
    .replace("GET /v1/passes lists them.", "Correct Passes (under More), or empty it and choose a Pipeline.");
  return { ...diagnostic, message: renamed(diagnostic.message, isAboutOptions), fix };
}

// Talking to a table: one request at a time waits for the next view, and commands go beside it.

const RETRY_MS = 1000;
const PATIENCE_MS = 30000; // the server answers sooner than this, even with no news

class Connection {
  // `show` gets each view. `report` gets "connected", "lost", "elsewhere", or "closed" with the reason.
  constructor(show, report) {
    Object.assign(this, { show, report, watching: false });
    this.token = document.querySelector("#game [name=csrfmiddlewaretoken]").value;
  }

  // Follows the table until it closes, or until another tab takes the seat over.
  async watch() {
    if (this.watching) return;
    this.watching = true;
    for (let version = 0; this.watching; ) {
      const { status, body } = await this.request(`view?version=${version}`);
      if (status === 200 && !body.closed) {
        version = body.version;
        this.report("connected");
        this.show(body);
      } else if ([200, 204, 403, 404].includes(status)) {
        this.watching = false;
        this.report(status === 204 ? "elsewhere" : "closed", body.closed ?? body.detail);
      } else {
        version = 0;
        this.report("lost");
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
      }
    }
  }

  // Resolves to the status of the answer, which is 0 if none came. Sending a command twice is harmless.
  async send(command) {
    const body = new URLSearchParams({ ...command, csrfmiddlewaretoken: this.token });
    const { status } = await this.request("commands", { method: "POST", body });
    if (status === 403) location.reload(); // signing in or out changes the token
    return status;
  }

  async request(address, options) {
    try {
      const response = await fetch(address, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
      const isJson = response.headers.get("Content-Type") === "application/json";
      // A page in place of a view comes from something between here and the table, such as a hotel's network.
      if (response.status === 200 && !isJson) return { status: 0, body: {} };
      return { status: response.status, body: isJson ? await response.json() : {} };
    } catch {
      return { status: 0, body: {} };
    }
  }
}

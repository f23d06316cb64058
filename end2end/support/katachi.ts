import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

const BINARY = process.env.KATACHI_BIN ?? resolve(process.env.CARGO_TARGET_DIR ?? "target", "debug/katachi");
const ANY_PORT = "127.0.0.1:0";

/** A running console, with a database and a sandbox that nothing else shares. */
export class Katachi {
  url = "";
  /** The one-time link that makes the first admin. The demo has none. */
  setUpLink = "";
  /** What its processes wrote to standard error. */
  log = "";

  private server?: ChildProcess;
  private sandbox?: ChildProcess;
  private folder = "";
  // Nothing is inherited, so no test can reach a developer's own account or database.
  private env: NodeJS.ProcessEnv = { AWS_EC2_METADATA_DISABLED: "true" };

  /** With arguments for `katachi sandbox` this is an ordinary installation; without, the demo. */
  constructor(private readonly sandboxArguments: string[] | undefined) {}

  get isDemo(): boolean {
    return this.sandboxArguments === undefined;
  }

  async start(): Promise<void> {
    this.folder = await mkdtemp(join(tmpdir(), "katachi-e2e-"));
    this.env = { ...this.env, HOME: this.folder, TMPDIR: this.folder };
    if (this.sandboxArguments) {
      this.sandbox = this.spawn(["sandbox", "--listen", ANY_PORT, ...this.sandboxArguments]);
      const [endpoint] = await this.links(this.sandbox, 1);
      this.env = {
        ...this.env,
        AWS_ENDPOINT_URL: endpoint,
        AWS_REGION: "us-east-1",
        AWS_ACCESS_KEY_ID: "sandbox",
        AWS_SECRET_ACCESS_KEY: "sandbox",
        KATACHI_S3_URI: "s3://bucket/katachi",
        KATACHI_ROLE_ARN: "arn:aws:iam::123456789012:role/batch",
        KATACHI_DATABASE_URL: `sqlite://${join(this.folder, "katachi.db")}`,
      };
    }
    this.server = this.spawn(["serve", "--listen", ANY_PORT, ...(this.isDemo ? ["--demo"] : [])]);
    [this.url = "", this.setUpLink = ""] = await this.links(this.server, this.isDemo ? 1 : 2);
  }

  /** Kills the server without warning. The sandbox, like AWS, carries on. */
  async crash(): Promise<void> {
    await kill(this.server);
  }

  /** Starts the server again, at the same address. */
  async restart(): Promise<void> {
    this.server = this.spawn(["serve", "--listen", new URL(this.url).host]);
    await this.links(this.server, 1);
  }

  /** Runs a command on this installation's database, and returns its standard output. */
  async command(...args: string[]): Promise<string> {
    return (await promisify(execFile)(BINARY, args, { env: this.env, cwd: this.folder })).stdout;
  }

  async stop(): Promise<void> {
    await Promise.all([kill(this.server), kill(this.sandbox)]);
    await rm(this.folder, { recursive: true, force: true });
  }

  private spawn(args: string[]): ChildProcess {
    const child = spawn(BINARY, args, { env: this.env, cwd: this.folder });
    child.stderr.on("data", (chunk: Buffer) => (this.log += chunk.toString()));
    return child;
  }

  /** The first addresses that a process prints. */
  private async links(child: ChildProcess, count: number): Promise<string[]> {
    const links: string[] = [];
    for await (const line of child.stdout ? createInterface(child.stdout) : []) {
      links.push(...(/http:\/\/\S+/.exec(line) ?? []));
      if (links.length === count) return links;
    }
    throw new Error(`${child.spawnargs.join(" ")} ended early:\n${this.log}`);
  }
}

async function kill(child: ChildProcess | undefined): Promise<void> {
  if (child?.kill("SIGKILL")) await once(child, "exit");
}

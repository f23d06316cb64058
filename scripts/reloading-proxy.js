// Stands in front of the server for scripts/dev, and reloads the open pages when it is told to.
import browserSync from "browser-sync";

const [port, target] = process.argv.slice(2);

browserSync.init({
  listen: "127.0.0.1",
  port: Number(port),
  proxy: {
    target,
    // Browsersync decodes each chunk of a page alone, which would break a character that spans two.
    proxyRes: [(reply) => reply.headers["content-type"]?.startsWith("text/html") && reply.setEncoding("utf8")],
  },
  // The pages' Content-Security-Policy refuses the usual inline snippet.
  snippet: false,
  rewriteRules: [{ match: "</head>", replace: '<script defer src="/browser-sync/browser-sync-client.js"></script></head>' }],
  // It would repeat a click, and so an approval, in every open tab.
  ghostMode: false,
  logLevel: "silent",
  notify: false,
  online: false,
  open: false,
  ui: false,
});

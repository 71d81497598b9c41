// Loaded before each Node peer. Switching telemetry off is not always enough: a tool may report that it is off.
const net = require("node:net");

const connect = net.Socket.prototype.connect;
net.Socket.prototype.connect = function (...args) {
  const [first, second] = Array.isArray(args[0]) ? args[0] : args;
  const host = typeof first === "object" ? first.host : second;
  if (typeof host !== "string" || ["127.0.0.1", "::1", "localhost"].includes(host)) {
    return connect.apply(this, args);
  }
  process.nextTick(() => this.destroy(new Error(`the benchmark allows only loopback, not ${host}`)));
  return this;
};

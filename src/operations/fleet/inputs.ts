import * as v from "valibot";
import { positive } from "../../core/schema.ts";
import { flag, option } from "../operation.ts";

export const upTo = (most: number): v.GenericSchema<number> =>
  v.pipe(positive, v.maxValue(most, `must be at most ${most}`));

export const clusterInput = {
  temporal: option(v.string(), "A cluster's Temporal server, as HOST:PORT (default with --remote: TEMPORAL_ADDRESS)"),
  remote: option(v.string(), "The git remote through which a cluster's code travels"),
  namespace: option(v.string(), "Temporal's namespace (default: TEMPORAL_NAMESPACE, or default)"),
  apiKey: option(v.string(), "Temporal's API key. Prefer TEMPORAL_API_KEY, which no process list shows"),
  tls: flag("Connect to Temporal with TLS, as an API key or any TLS setting implies"),
  tlsCertPath: option(v.string(), "The client certificate (default: TEMPORAL_TLS_CLIENT_CERT_PATH)"),
  tlsKeyPath: option(v.string(), "Its key (default: TEMPORAL_TLS_CLIENT_KEY_PATH)"),
  tlsCaPath: option(v.string(), "The server's authority (default: TEMPORAL_TLS_SERVER_CA_CERT_PATH)"),
  tlsServerName: option(v.string(), "The name in the server's certificate (default: TEMPORAL_TLS_SERVER_NAME)"),
};

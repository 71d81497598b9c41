"""A Ray cluster of two nodes on loopback. It prints its address, drops a node for each line read, and ends at EOF."""

import os
import sys

from ray._private.node import Node
from ray.cluster_utils import Cluster

# Without this Ray looks for the machine's outward address, and listens there.
assert os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] == "0"
# Even with the dashboard and usage statistics off, the API server asks cloud metadata addresses where it runs.
assert hasattr(Node, "start_api_server")
Node.start_api_server = lambda *_, **__: None

options = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 80 * 2**20}
cluster = Cluster(enable_token_auth=False)
try:
    cluster.add_node(include_dashboard=False, no_monitor=True, **options)
    second = cluster.add_node(**options)
    print(cluster.address, flush=True)
    for _ in sys.stdin:
        cluster.remove_node(second, allow_graceful=False)
finally:
    cluster.shutdown()

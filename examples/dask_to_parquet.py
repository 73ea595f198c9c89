"""Read a folder or glob on this machine's cores: python dask_to_parquet.py scans/ pages.parquet

For several machines, give Client the address of their scheduler.
"""

import sys

from distributed import Client, LocalCluster

from fleetocr.integrations.dask import read_pages

if __name__ == "__main__":
    source, target = sys.argv[1:]
    with LocalCluster(host="127.0.0.1", dashboard_address=None) as cluster, Client(cluster):
        read_pages(source).to_parquet(target)

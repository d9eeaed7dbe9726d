#!/bin/sh
# Builds Google Research Football into a virtual environment, and installs uncheese beside it.
#
#   sudo apt-get install cmake g++ make python3-dev python3-venv libgl1-mesa-dev libegl-dev \
#     libsdl2-dev libsdl2-image-dev libsdl2-ttf-dev libsdl2-gfx-dev \
#     libboost-python-dev libboost-thread-dev libboost-system-dev libboost-filesystem-dev
#   examples/football/build.sh ~/football
set -eu

venv=${1:?usage: build.sh FOLDER_FOR_THE_ENVIRONMENT}
project=$(cd "$(dirname "$0")/../.." && pwd)

# The distribution's Boost.Python fits only the distribution's Python, so CMake must see no other.
/usr/bin/python3 -m venv "$venv"
PATH=$(cd "$venv" && pwd)/bin:/usr/bin:/bin

pip install psutil setuptools wheel
# Its dependencies serve a gym wrapper that uncheese does not use.
pip install --no-build-isolation --no-deps gfootball==2.10.2
# The package only warns when its compilation fails.
python -c "import gfootball_engine"

pip install "$project"
echo "Built. Run: $venv/bin/uncheese map $project/examples/football/shooter.toml"

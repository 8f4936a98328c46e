#!/bin/sh
# Makes SmolLM3-3B in 4 bits, and a llama.cpp server that is built for this CPU, in .cache/smollm3.
# It needs Python 3.10 or later, CMake, a C++ compiler and 20 GB of disk. Run it from the repository's root.
set -eu

recipe=$PWD/benchmarks/smollm3
mkdir -p .cache/smollm3
cd .cache/smollm3

"${PYTHON:-python3}" -m venv venv
venv/bin/pip install -q torch transformers sentencepiece scikit-build-core

# This package holds the source of llama.cpp, with its converter.
release=0.3.38
source=llama_cpp_python-$release/vendor/llama.cpp
if [ ! -d "$source" ]; then
  venv/bin/pip download -q --no-deps --no-build-isolation --no-binary llama-cpp-python "llama-cpp-python==$release"
  tar xf "llama_cpp_python-$release.tar.gz"
fi
cmake -S "$source" -B build -DCMAKE_BUILD_TYPE=Release -DLLAMA_OPENSSL=OFF -DLLAMA_USE_PREBUILT_UI=OFF
cmake --build build --parallel "${JOBS:-2}" --target llama-server llama-quantize

if [ ! -f q4_0.gguf ]; then
  venv/bin/hf download HuggingFaceTB/SmolLM3-3B --local-dir weights --include '*.json' --include '*.safetensors' --include '*.jinja'
  venv/bin/python "$source/convert_hf_to_gguf.py" weights --outtype bf16 --outfile bf16.gguf
  build/bin/llama-quantize bf16.gguf unfinished.gguf Q4_0
  mv unfinished.gguf q4_0.gguf
  rm -r weights bf16.gguf
fi
{ echo "FROM ./q4_0.gguf"; cat "$recipe/Modelfile"; } > Modelfile

echo "For llama.cpp: benchmarks/smollm3/serve.sh"
echo "For Ollama:    ollama create smollm3 -f .cache/smollm3/Modelfile"

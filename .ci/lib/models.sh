# Installs llama.cpp, Ollama and a small model, and serves it from both as `smol`.
# `start_model_servers` sets $llama and $ollama to their addresses on loopback.

llama_build=9222
ollama_version=0.24.0
model=HuggingFaceTB/SmolLM2-135M-Instruct

download_model() {
    python3 -m venv "$work/venv"
    "$work/venv/bin/pip" install --quiet huggingface_hub
    # A mirror's setup may ask for a wait of years here, which overflows the client's call of `poll`.
    HF_HUB_ETAG_TIMEOUT=600 "$work/venv/bin/hf" download --quiet "$model" --local-dir "$1" \
        model.safetensors {config,generation_config,special_tokens_map,tokenizer,tokenizer_config}.json
}

run_ollama() {
    "${ollama_command[@]}" "$@" 2>"$work/ollama-command.log" ||
        fail "ollama $*: $(tail -n 3 "$work/ollama-command.log")"
}

start_model_servers() {
    need curl python3
    once "llama.cpp-$llama_build" conda_forge "llama.cpp=$llama_build=cpu*"
    once "ollama-$ollama_version" conda_forge "ollama=$ollama_version=cpu*"
    once "${model#*/}" download_model

    ollama=http://127.0.0.1:$(free_port)
    ollama_command=(env HOME="$cache/ollama-home" OLLAMA_MODELS="$cache/ollama-home/models"
        OLLAMA_HOST="$ollama" OLLAMA_NO_CLOUD=1 "$cache/ollama-$ollama_version/bin/ollama")
    mkdir -p "$cache/ollama-home"
    serve ollama "$ollama/api/version" "${ollama_command[@]}" serve

    # Ollama converts the weights to GGUF, and llama.cpp reads the same file.
    if ! "${ollama_command[@]}" show weights &>/dev/null; then
        echo "FROM $cache/${model#*/}" >"$work/Modelfile"
        run_ollama create weights --file "$work/Modelfile"
    fi
    run_ollama create smol --file fixtures/model/Modelfile
    ln -s "$(run_ollama show weights --modelfile | sed -n 's/^FROM //p')" "$work/smol.gguf"

    llama=http://127.0.0.1:$(free_port)
    serve llama "$llama/health" "$cache/llama.cpp-$llama_build/bin/llama-server" \
        --model "$work/smol.gguf" --alias smol --host 127.0.0.1 --port "${llama##*:}" \
        --threads 1 --parallel 1 --ctx-size 2048 --cache-ram 0 --offline --no-ui \
        --chat-template-file fixtures/model/template.jinja --reasoning-budget 6 \
        --temp 0 --n-predict 80
}

# The server that speaks a dialect: its base URL.
base_url() {
    if [[ $1 == ollama ]]; then echo "$ollama"; else echo "$llama/v1"; fi
}

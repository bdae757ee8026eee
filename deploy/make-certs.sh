#!/usr/bin/env bash
# Certificates for a trial, good for 90 days. usage: make-certs.sh FOLDER [ANOTHER_NAME_OF_THE_GATEWAY]
# There are two authorities, so that what callers trust or hold lets nobody into an internal service.
set -euo pipefail
folder=$1
if [ -n "$(ls -A "$folder" 2>/dev/null)" ]; then
  echo "$folder is not empty; delete it to make new certificates" >&2
  exit 1
fi
# The folder keeps other users out. The files are readable, since a container's user is not their owner.
mkdir -p "$folder"
chmod 700 "$folder"
cd "$folder"
trap 'rm -f ./*-ca.key ./*.csr ./*.cnf ./*.srl' EXIT

# usage: issue NAME AUTHORITY EXTENSION...
issue() {
  local signer=(-CA "$2.crt" -CAkey "$2.key" -CAcreateserial)
  [ "$1" != "$2" ] || signer=(-signkey "$1.key")
  printf '%s\n' subjectKeyIdentifier=hash authorityKeyIdentifier=keyid "${@:3}" >"$1.cnf"
  openssl ecparam -name prime256v1 -genkey -noout -out "$1.key"
  openssl req -new -key "$1.key" -subj "/CN=citeproof $1" -out "$1.csr"
  said=$(openssl x509 -req -sha256 -days 90 -in "$1.csr" "${signer[@]}" -extfile "$1.cnf" -out "$1.crt" 2>&1) ||
    { echo "$said" >&2; exit 1; }
  chmod 644 "$1.key" "$1.crt"
}

local_names="DNS:localhost,IP:127.0.0.1,IP:::1"
for authority in public-ca internal-ca; do
  issue $authority $authority basicConstraints=critical,CA:TRUE keyUsage=critical,keyCertSign
done
issue public public-ca extendedKeyUsage=serverAuth "subjectAltName=DNS:gateway,$local_names${2:+,DNS:$2}"
for service in gateway provider citation judgment persistence; do
  issue $service internal-ca extendedKeyUsage=serverAuth,clientAuth "subjectAltName=DNS:$service,$local_names"
done
echo "Made trial certificates in $folder. Callers trust public-ca.crt."

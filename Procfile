release: pin-profile migrate
web: pin-profile web
worker: pin-profile worker
relay: pin-profile relay
identity: pin-profile identity
clock: pin-profile clock

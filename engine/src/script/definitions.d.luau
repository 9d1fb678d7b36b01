export type Entity = Components & {
    id: string?,
    name: string,
    parent: Entity?,
    children: { Entity },
    position: vector,
    forward: vector,
    visible: boolean,
    script: any,
    exists: (self: Entity) -> boolean,
    destroy: (self: Entity) -> (),
    find: (self: Entity, name: string) -> Entity?,
    get: (self: Entity, address: string) -> any,
    set: (self: Entity, address: string, value: any) -> (),
    move: (self: Entity, by: vector) -> (boolean, vector),
    look_at: (self: Entity, target: vector) -> (),
    burst: (self: Entity, count: number?) -> (),
    use: (self: Entity, by: Entity?) -> (),
    warn: (self: Entity, message: string) -> (),
    is_waiting_for_room: (self: Entity) -> boolean,
}

export type RayHit = { entity: Entity, point: vector, normal: vector, distance: number }
export type Collision = { a: Entity, b: Entity, began: boolean, sensor: boolean, speed: number }

declare game: {
    find: (id: string) -> Entity?,
    named: (name: string) -> Entity?,
    all: (component: string) -> { Entity },
    player: () -> Entity?,
    set_player: (player: Entity) -> (),
    spawn: (path: string, at: vector?) -> Entity,
    create: (components: { [string]: any }?) -> Entity,
    preload: (path: string) -> (),
    wait: (seconds: number?) -> (),
    delta: () -> number,
    elapsed: () -> number,
    counter: (name: string) -> number,
    count: (name: string, by: number?) -> number,
    set_counter: (name: string, value: number) -> number,
    signal: (name: string) -> (),
    play_sound: (path: string, from: vector?, volume: number?) -> (),
    cast_ray: (origin: vector, direction: vector, reach: number?, ignored: Entity?) -> RayHit?,
    collisions: () -> { Collision },
    pause: (is_paused: boolean?) -> (),
    paused: () -> boolean,
    free_cursor: (is_free: boolean?) -> (),
    open_settings: () -> (),
    load_scene: (path: string) -> (),
    restart: () -> (),
    quit: () -> (),
}

declare input: {
    held: (name: string) -> boolean,
    pressed: (name: string) -> boolean,
    released: (name: string) -> boolean,
    strength: (name: string) -> number,
    axis: (negative: string, positive: string) -> number,
    movement: () -> vector,
    look: () -> vector,
    scroll: () -> number,
    pointer: () -> vector?,
}

declare store: {
    get: (key: string) -> any,
    set: (key: string, value: any) -> (),
}

declare field: {
    entity: () -> Entity?,
    file: (path: string?) -> string,
    color: (red: number, green: number, blue: number) -> vector,
}

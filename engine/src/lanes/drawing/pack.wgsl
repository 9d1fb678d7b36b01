// Turns a list's counts into draws, and sets them back to zero. A workgroup does one group. The
// draws keep their order, or surfaces in one plane would flicker.

// Whether draws of no instances keep their places, for a device that cannot be told how many there are.
override KEEPS_EMPTY: bool = false;

const THREADS = 256u;
const HEADER_WORDS = 3u;
const DRAW_WORDS = 5u;

@group(0) @binding(0) var<storage> viewpoint: Viewpoint;
// Each one's first draw, and the first past it.
@group(0) @binding(3) var<storage> groups: array<vec2u>;
@group(0) @binding(4) var<storage> empty_draws: array<u32>;
@group(0) @binding(5) var<storage, read_write> counts: array<u32>;
// For each list: each group's numbers of draws, triangles and instances, and then the draws.
@group(0) @binding(6) var<storage, read_write> commands: array<u32>;

var<workgroup> kept: array<u32, THREADS>;
var<workgroup> kept_by_sixteen: array<atomic<u32>, 16>;
var<workgroup> all_triangles: atomic<u32>;
var<workgroup> all_instances: atomic<u32>;

@compute @workgroup_size(THREADS)
fn pack(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) own: u32) {
    let list = select(viewpoint.list, viewpoint.other_list, group.y == 1u);
    let counted = list * viewpoint.draws;
    let range = groups[group.x];
    let share = (range.y - range.x + THREADS - 1u) / THREADS;
    let first = min(range.x + own * share, range.y);
    let end = min(first + share, range.y);
    var own_draws = 0u;
    var own_triangles = 0u;
    var own_instances = 0u;
    for (var draw = first; draw < end; draw++) {
        let instances = counts[counted + draw];
        own_draws += u32(KEEPS_EMPTY || instances > 0u);
        own_triangles += empty_draws[draw * DRAW_WORDS] / 3u * instances;
        own_instances += instances;
    }
    kept[own] = own_draws;
    if own_draws > 0u {
        atomicAdd(&kept_by_sixteen[own / 16u], own_draws);
        atomicAdd(&all_triangles, own_triangles);
        atomicAdd(&all_instances, own_instances);
    }
    workgroupBarrier();
    if own_draws == 0u && own != THREADS - 1u {
        return;
    }

    var place = 0u;
    for (var before = 0u; before < own / 16u; before++) {
        place += atomicLoad(&kept_by_sixteen[before]);
    }
    for (var before = own / 16u * 16u; before < own; before++) {
        place += kept[before];
    }
    let start = list * (HEADER_WORDS * viewpoint.groups + DRAW_WORDS * viewpoint.draws);
    for (var draw = first; draw < end; draw++) {
        let instances = counts[counted + draw];
        if KEEPS_EMPTY || instances > 0u {
            let to = start + HEADER_WORDS * viewpoint.groups + DRAW_WORDS * (range.x + place);
            for (var word = 0u; word < DRAW_WORDS; word++) {
                commands[to + word] = select(empty_draws[draw * DRAW_WORDS + word], instances, word == 1u);
            }
            counts[counted + draw] = 0u;
            place++;
        }
    }
    if own == THREADS - 1u {
        let header = start + HEADER_WORDS * group.x;
        commands[header] = place;
        commands[header + 1u] = atomicLoad(&all_triangles);
        commands[header + 2u] = atomicLoad(&all_instances);
    }
}

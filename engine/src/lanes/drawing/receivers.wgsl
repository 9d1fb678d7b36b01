// Finds the cells of shadow maps that the instances which a camera sees can look up.

struct Question {
    // A map, with the cells that are asked about.
    map: Viewpoint,
    // Those that are wanted anyway, which the answer is added to.
    wanted: array<atomic<u32>, 8>,
}

// It takes the place of `counts`.
@group(0) @binding(4) var<storage, read_write> questions: array<Question>;

// How far a surface is lifted and filtered, in a map's texels.
const REACH = 5.0;

@compute @workgroup_size(128)
fn find_receivers(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let it = instance_at(id, groups);
    if !it.is_there || !touches(it, viewpoint.planes) {
        return;
    }
    let hidden = is_hidden(own_footprint(it, 4.0));
    was_hidden[it.slot] = u32(hidden);
    for (var at = 0u; at < arrayLength(&questions) && !hidden; at++) {
        if !touches(it, questions[at].map.planes) {
            continue;
        }
        let cells = cells_under(footprint(it, questions[at].map.view_projection, REACH / questions[at].map.pixels));
        for (var row = cells.first_row; row <= cells.last_row; row++) {
            let asked = questions[at].map.cells[row / 8u][row / 2u % 4u];
            atomicOr(&questions[at].wanted[row / 2u], asked & (cells.columns << (row % 2u * 16u)));
        }
    }
}

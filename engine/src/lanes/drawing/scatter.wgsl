// Copies runs of words to their places. A workgroup does one run.

const THREADS = 64u;

// The first word has the number of runs. Then comes one for each: where it lies here, where it
// goes, and its length.
@group(0) @binding(0) var<storage> uploads: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> words: array<vec4u>;

@compute @workgroup_size(THREADS)
fn scatter(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) own: u32) {
    let index = group.y * groups.x + group.x;
    if index < uploads[0].x {
        let run = uploads[1u + index];
        for (var at = own; at < run.z; at += THREADS) {
            words[run.y + at] = uploads[run.x + at];
        }
    }
}

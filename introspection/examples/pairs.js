// Prints the pairs of a folder of photos as `visual-index pairs` does: gjs pairs.js FOLDER
imports.gi.versions.VisualIndex = '1';
const {VisualIndex} = imports.gi;

if (ARGV.length !== 1) {
    printerr('Usage: gjs pairs.js FOLDER');
    imports.system.exit(2);
}
try {
    const options = new VisualIndex.Options({inputs: ARGV});
    const result = new VisualIndex.Project({options}).find_pairs(null);
    for (const photo of result.list_skipped())
        printerr(photo.describe_skip());
    result.save(null, 'colmap', null);
} catch (error) {
    printerr(error.message);
    imports.system.exit(1);
}

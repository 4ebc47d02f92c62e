// Goes through the asynchronous calls, and prints a line for what it sees of each.
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import TaskGraph from 'gi://TaskGraph?version=1';
import VisualIndex from 'gi://VisualIndex?version=1';

const {Features, Options, Project, Result, Searcher, Stage} = VisualIndex;

for (const [owner, ...names] of [
    [Project.prototype, 'run', 'find_pairs', 'check', 'compact'],
    [Result.prototype, 'save', 'save_report'],
    [Searcher, 'open'],
    [Searcher.prototype, 'query', 'query_features'],
    [TaskGraph.Scheduler.prototype, 'run'],
])
    names.forEach(name => Gio._promisify(owner, `${name}_async`));

const bytesOf = floats => new Uint8Array(new Float32Array(floats).buffer);
const options = new Options({inputs: ['photos'], project: 'map', output: 'exported.txt'});

async function photos() {
    const project = new Project({options});
    const cancellable = new Gio.Cancellable();
    const phases = new Set();

    project.connect('progress', (_, phase) => {
        phases.add(phase);
        cancellable.cancel();
    });
    await project.find_pairs_async(cancellable).catch(error => {
        if (error.matches(Gio.IOErrorEnum, Gio.IOErrorEnum.CANCELLED))
            print('cancelled');
    });

    const result = await project.find_pairs_async(null);
    if (phases.size >= 4)
        print('progress');
    await result.save_async('saved.txt', 'colmap', null);
    await result.save_report_async('report.html', null);
    await project.run_async(Stage.EXPORT, null);
    await project.check_async(null);
    await project.compact_async(null);
    print(project.get_status().photos, 'photos');

    const searcher = await Searcher.open_async('map', null);
    (await searcher.query_async(['photos/photo-00001.jpg'], null, null)).save('queried.txt', 'ranked', null);
}

async function ownFeatures() {
    const featuresOf = angle => Features.new(
        'mine', VisualIndex.Descriptors.GLOBAL, 2, bytesOf([Math.cos(angle), Math.sin(angle)]), null, 0, 0);
    const project = new Project({options: new Options({project: 'own'})});

    for (const photo of [0, 1, 2, 3])
        project.add_features(`${photo}`, 0, featuresOf(photo / 2));
    await project.run_async(Stage.UPDATE, null);

    const answer = await Searcher.open('own', null).query_features_async(featuresOf(1.1), null, null);
    const best = answer.get_pair(0);
    print(answer.get_photo(best.first).name, answer.get_photo(best.second).name);
}

async function graph() {
    const job = VisualIndex.build_graph(options, Stage.PAIRS);
    const journal = new TaskGraph.Journal();

    job.lookup('update').request(TaskGraph.Action.PAUSE);
    const handler = job.connect('changed', () => {
        if (job.get_state() !== TaskGraph.State.PAUSED)
            return;
        job.disconnect(handler);
        print('paused');
        journal.list_jobs()[0].request(TaskGraph.Action.RESUME, 'update');
    });

    await new TaskGraph.Scheduler({journal}).run_async(job, null);
    if (VisualIndex.dup_graph_result(job).get_n_photos() === 6)
        print('completed');
}

function vectors() {
    const index = VisualIndex.VectorIndex.new(2, null);

    index.add(bytesOf([0, 0, 5, 5]), null);
    const [, ids] = index.search(bytesOf([4, 4]), new VisualIndex.VectorOptions({k: 2}), null, false, null);
    print(new BigInt64Array(ids.toArray().slice().buffer).join());
}

const loop = new GLib.MainLoop(null, false);
photos().then(ownFeatures).then(graph).then(vectors).catch(logError).finally(() => loop.quit());
loop.run();

#nullable enable
using System;
using System.IO;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>The library's view of one type of settings, for the length of a call.</summary>
    internal sealed unsafe class SettingsFile : NativeObject
    {
        private readonly Type type;
        private readonly string root;
        private readonly IAssetIds? assets;

        public SettingsFile(Type type, string root, IAssetIds? assets)
            : base(Create(type, root))
        {
            (this.type, this.root) = (type, root);
            this.assets = ToolSettingsAttribute.Of(type).Location == SettingsLocation.Asset ? assets : null;
            if (this.assets is not null && Text(KEEL_SETTINGS_TEXT_ASSET_ID) is { Length: > 0 } id
                && this.assets.GetPath(id) is { } moved && Exists(moved))
            {
                SetAsset(moved, "");
            }
            else
            {
                RememberId();
            }
        }

        private delegate int ReadCall(ulong diagnostics, byte* buffer, nuint capacity, nuint* needed);

        public string FilePath => Text(KEEL_SETTINGS_TEXT_PATH);

        public object Load(bool logsWarnings = true)
        {
            string json = Json(
                (list, buffer, room, needed) => keel_settings_load(Handle, list, buffer, room, needed), logsWarnings);
            try
            {
                return ObjectJson.Read(json, type, isSettings: true)!;
            }
            catch (ObjectJson.MisfitException misfit)
            {
                using var list = DiagnosticList.Create();
                using var pointer = new Utf8(misfit.Pointer, nameof(misfit));
                using var message = new Utf8(misfit.Message, nameof(misfit));
                list.Conclude(keel_settings_reject(
                    Handle, pointer.Bytes, pointer.Length, message.Bytes, message.Length, list.Handle).Keeping(this));
                throw;
            }
        }

        public object Read(ReadOnlyMemory<byte> bytes) => ObjectJson.Read(
            Json((list, buffer, room, needed) =>
            {
                fixed (byte* first = bytes.Span)
                {
                    return keel_settings_load_bytes(Handle, first, (nuint)bytes.Length, list, buffer, room, needed);
                }
            }, logsWarnings: true),
            type,
            isSettings: true)!;

        public void Save(object settings)
        {
            using var value = new Utf8(ObjectJson.Write(settings, type), nameof(settings));
            // What survives a trip through the class is what it knows; the library keeps the rest.
            using var seen = new Utf8(ObjectJson.Write(Load(logsWarnings: false), type), nameof(settings));
            using var list = DiagnosticList.Create();
            list.Conclude(keel_settings_save(Handle, value.Bytes, value.Length, seen.Bytes, seen.Length, list.Handle)
                .Keeping(this));
            RememberId();
        }

        private protected override int Destroy(ulong doomed) => keel_settings_destroy(doomed);

        private static ulong Create(Type type, string root)
        {
            KeelLibrary.Require();
            var declared = ToolSettingsAttribute.Of(type);
            using var name = new Utf8(declared.Name, nameof(type));
            using var arena = Arena.Create();
            var options = new KeelSettingsOptions
            {
                struct_size = (uint)sizeof(KeelSettingsOptions),
                location = (uint)declared.Location,
                delivered = Calls.Flag(declared.Delivery == SettingsDelivery.Runtime),
            };
            options.root = arena.Text(root, out options.root_length);
            options.asset_folder = arena.Text(declared.AssetFolder, out options.asset_folder_length);
            options.defaults = arena.Text(
                ObjectJson.WriteDefaults(Activator.CreateInstance(type, nonPublic: true)), out options.defaults_length);
            ulong handle;
            Calls.Check(keel_settings_create(name.Bytes, name.Length, &options, &handle));
            return handle;
        }

        private string Json(ReadCall call, bool logsWarnings)
        {
            using var list = DiagnosticList.Create();
            ulong diagnostics = list.Handle;
            try
            {
                string json = Calls.Text((buffer, room, needed) => call(diagnostics, buffer, room, needed), this);
                DiagnosticList.Log(logsWarnings ? list.Conclude(KEEL_OK) : Array.Empty<Diagnostic>());
                return json;
            }
            catch (KeelException refusal)
            {
                list.Conclude((int)refusal.Status);
                throw;
            }
        }

        private string Text(uint which) =>
            Calls.Text((buffer, room, needed) => keel_settings_get_text(Handle, which, buffer, room, needed), this);

        private bool Exists(string path) => File.Exists(Path.Combine(root, path));

        private void RememberId()
        {
            if (assets is not null && Exists(FilePath))
            {
                SetAsset(FilePath, assets.GetId(FilePath) ?? "");
            }
        }

        private void SetAsset(string path, string id)
        {
            using var pathText = new Utf8(path, nameof(path));
            using var idText = new Utf8(id, nameof(id));
            Check(keel_settings_set_asset(Handle, pathText.Bytes, pathText.Length, idText.Bytes, idText.Length));
        }
    }
}

#nullable enable
using static Keel.Native.NativeMethods;

namespace Keel
{
    public sealed unsafe partial class Knowledge
    {
        /// <summary>What <c>keel gen</c> writes for it. In C#, <paramref name="name"/> is the namespace.</summary>
        public string GenerateCode(CodeLanguage language, string name) =>
            Calls.Text((buffer, room, needed) =>
        {
            using var text = new Utf8(name, nameof(name));
            return keel_knowledge_generate_code(
                Handle, (uint)language, text.Bytes, text.Length, buffer, room, needed);
        }, this);
    }
}

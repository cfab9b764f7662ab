#nullable enable

namespace Keel
{
    /// <summary>A struct that reads itself, as generated ones do. It declares nothing in the schema.</summary>
    public interface IValueReader
    {
        /// <summary>Becomes what the value says.</summary>
        void Read(Value value);
    }
}
